/** Operations on a node's files: static pod manifests, and the folders behind volumes. */
import { basename, dirname } from 'node:path/posix';
import { runMarkScript } from '../node/volume-mark.js';
import { type Kinds, Refused } from './kind.js';

export const fileOperations: Kinds<
  | 'write-manifest'
  | 'remove-manifest'
  | 'make-folder'
  | 'adopt-folder'
  | 'mount-fuse'
  | 'kill-fuse'
  | 'mark-volume'
  | 'change'
> = {
  'write-manifest': {
    async apply({ node, path }, { hosts, history, undoWith }, manifest) {
      const { access, scratch } = await hosts.open(node);
      if (history.operations('write-manifest').filter((write) => write.path === path).length === 1) {
        const hidden = `${dirname(path)}/.${basename(path)}.podlife`;
        const change = await scratch.journal(`the static pod manifest ${path}`, ['rm', '-f', path, hidden]);
        undoWith('first', () => change.undo());
      }
      await access.writeFile(path, JSON.stringify(manifest));
      return {};
    },
  },

  'remove-manifest': {
    async apply({ node, path }, { hosts }) {
      await (await hosts.open(node)).access.run(['rm', path]);
      return {};
    },
  },

  /** In the scratch folder, and so removed with that. */
  'make-folder': {
    async apply({ node, folder }, { hosts }) {
      await (await hosts.open(node)).access.run(['install', '-d', '-m', '777', folder]);
      return {};
    },
  },

  'adopt-folder': {
    async apply({ node, folder }, { hosts, undoWith }) {
      const remove = ['bash', '-c', 'rmdir "$0" "${0%/*}" 2>/dev/null; :', folder];
      const change = await (await hosts.open(node)).scratch.journal(`the folder ${folder}`, remove);
      undoWith('last', () => change.undo());
      return {};
    },
  },

  'mount-fuse': {
    async apply({ node, folder, path }, { hosts, undoWith }) {
      const { access, scratch } = await hosts.open(node);
      const at = path ?? `${folder}/data`;
      // Unmounting also ends the daemon. A mount inside a pod's own folder would keep that pod, so it goes first.
      const change = await scratch.journal(`a FUSE mount at ${at}`, [
        'bash',
        '-c',
        'umount --lazy "$0" 2>/dev/null; :',
        at,
      ]);
      undoWith(path ? 'first' : 'last', () => change.undo());
      return { daemon: (await access.script('fuse-mount', [folder, at])).trim() };
    },
  },

  /** The volume is the attempt's own, and the file goes with it. */
  'mark-volume': {
    async apply({ node, claim }, { hosts }, place) {
      const { code, stdout, stderr } = await runMarkScript(await hosts.open(node), 'write', place);
      if (code !== 0 || stdout === '') throw new Refused(stderr.trim() || `${node} has no folder for ${claim}.`);
      return {};
    },
  },

  change: {
    async apply({ node, what, command, undo }, { hosts, undoWith }) {
      const { access, scratch } = await hosts.open(node);
      const change = await scratch.journal(what, undo);
      undoWith('first', () => change.undo());
      await access.run(command);
      return {};
    },
  },

  'kill-fuse': {
    async apply({ node, daemon }, { hosts }) {
      const { access, scratch } = await hosts.open(node);
      await access.script('fuse-kill', [daemon, scratch.path]);
      return {};
    },
  },
};
