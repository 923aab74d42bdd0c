// Tables of values, typed as name=value on each line. A value in double quotes is a string whatever it looks like.
import { parseJson } from '../api/client.js';

const WHOLE_NUMBER_OR_FLAG = /^(true|false|0|-?[1-9]\d{0,18})$/;

/** @param {string} typed @returns {unknown} */
function readValue(typed) {
  const isDecimal = /^-?\d+\.\d+$/.test(typed) && String(Number(typed)) === typed;
  if (!WHOLE_NUMBER_OR_FLAG.test(typed) && !isDecimal && !/^["[{]/.test(typed)) return typed;
  try {
    return parseJson(typed);
  } catch {
    return typed.replace(/^"(.*)"$/, '$1');
  }
}

/** @param {string} lines @returns {Api.Table} */
export function readPairs(lines) {
  const table = new Map();
  for (const line of lines.split('\n').map(each => each.trim()).filter(Boolean)) {
    const [, name, typed] = line.match(/^([^=]+?)\s*=\s*(.*)$/) ?? [];
    if (!name) throw new Error(`'${line}' is not like name=value`);
    if (/^[^"[{].*[,;]\s*[\w-]+\s*=/.test(typed)) throw new Error(`'${line}' looks like several settings. Give each its own line, or put the value in double quotes.`);
    if (table.has(name)) throw new Error(`'${name}' is given twice`);
    table.set(name, readValue(typed));
  }
  return Object.fromEntries(table);
}

/** The text that `readPairs` turns back into the same table. @param {Api.Table} table */
export const writePairs = table =>
  Object.entries(table)
    .map(([name, value]) => `${name}=${typeof value === 'string' && /^[^\s",;=]*$/.test(value) && readValue(value) === value ? value : JSON.stringify(value)}`)
    .join('\n');
