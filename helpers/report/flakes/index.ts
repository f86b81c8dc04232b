export { formatDashboard } from './dashboard.js';
export { type Lead, headlineLines, headlinesOf } from './headlines.js';
export { formatJson } from './json.js';
export { formatMarkdown } from './markdown.js';
export { formatTable } from './table.js';
export { leftOutLines } from './words.js';
