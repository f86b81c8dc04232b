const dockerHub = 'docker.io';

/** The name under which a node's runtime looks an image up: with its registry, and with its digest or else its tag. */
export function fullName(image: string): string {
  const [tagged = '', digest] = image.split('@');
  const [, repository = tagged, tag = 'latest'] = /^(.*):([^:/]+)$/.exec(tagged) ?? [];
  const [first = '', ...rest] = repository.split('/');
  const hasRegistry = rest.length > 0 && (first === 'localhost' || /[.:A-Z]/.test(first));
  const registry = hasRegistry && first !== 'index.docker.io' ? first : dockerHub;
  const path = hasRegistry ? rest.join('/') : repository;
  const library = registry === dockerHub && !path.includes('/') ? 'library/' : '';
  return `${registry}/${library}${path}${digest ? `@${digest}` : `:${tag}`}`;
}

export function withoutDigest(image: string): string {
  return image.replace(/@.*/, '');
}

/** Loose, but nothing that passes can be taken for a flag. */
export function isImageName(text: string): boolean {
  return /^[a-z0-9[][\w.:/@[\]-]{0,500}$/i.test(text);
}
