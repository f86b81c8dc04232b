import { stripVTControlCharacters } from 'node:util';

/** One command for each runner and syntax, as a pod's message could hold them. */
export const commandText = 'x ##[error]a ##vso[task.complete]b ##teamcity[buildStop]\n::error::c\r \t::add-mask::d';

/** The lines that GitHub Actions, Azure Pipelines or TeamCity could act on, were it blind to colours and zero widths. */
export function ciCommandsIn(output: string): string[] {
  return [output, stripVTControlCharacters(output).replace(/[\u200b\u00ad\ufeff]/g, '')]
    .flatMap((text) => text.split(/[\r\n]/))
    .filter(
      (line) => /^[\s\x85]*::/.test(line) || ['##[', '##vso[', '##teamcity['].some((mark) => line.includes(mark)),
    );
}
