// What a pattern or a policy matches, as the server reports it.
import { h } from '../ui/dom.js';
import { count, plural } from '../ui/format.js';
import { tag } from '../ui/parts.js';

/** @param {string} verb such as 'Matches' @param {Api.Matches} matches */
export function matchList(verb, { applies, excluded, items }) {
  const applying = items.filter(item => !item.objection);
  const byObjection = Map.groupBy(items.filter(item => item.objection), item => item.objection);
  return [
    h('p', h('b', applies ? `${verb} ${plural(applies, 'name')} now: ` : `${verb} nothing that exists now.`),
      applying.map(item => tag(item.type === 'queue' ? item.name : `${item.name} (exchange)`)),
      applies > applying.length && ` and ${count(applies - applying.length)} more`),
    [...byObjection].map(([objection, same]) => h('p.warning', `Not these, because ${objection}: `, same.map(item => tag(item.name)))),
    excluded > items.length - applying.length && h('small', `${count(excluded)} are left out in all`),
  ];
}
