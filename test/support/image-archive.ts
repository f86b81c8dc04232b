import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { temporaryFolder } from './cli.js';

/** Packs a folder as `docker save` would: one layer, under each name with that name's settings. Gives the file. */
export async function imageArchive(root: string, images: Record<string, object>): Promise<string> {
  const folder = temporaryFolder();
  await execa('tar', ['-C', root, '--owner=0', '--group=0', '-cf', join(folder, 'layer.tar'), '.']);
  const layer = createHash('sha256')
    .update(readFileSync(join(folder, 'layer.tar')))
    .digest('hex');
  const manifest = Object.entries(images).map(([name, config], index) => {
    const platform = { os: 'linux', architecture: process.arch === 'x64' ? 'amd64' : process.arch };
    const image = { ...platform, config, rootfs: { type: 'layers', diff_ids: [`sha256:${layer}`] } };
    writeFileSync(join(folder, `${index}.json`), JSON.stringify(image));
    return { Config: `${index}.json`, RepoTags: [name], Layers: ['layer.tar'] };
  });
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
  const archive = join(temporaryFolder(), 'images.tar');
  await execa('tar', ['-C', folder, '-cf', archive, '.']);
  return archive;
}
