// SPDX-License-Identifier: GPL-2.0
// node search.js SVG TERM: runs a flame graph's own search, and prints the names that it marks.

const svg = require('fs').readFileSync(process.argv[2], 'utf8');
const entities = { lt: '<', gt: '>', quot: '"', amp: '&' };
const text = xml => xml.replace(/&(\w+);/g, (all, name) => entities[name]);

const frames = [...svg.matchAll(/<g class="func_g" onmouseover="(.*?)".*\n<title>(.*?)</g)].map(
	([, handler, title]) => ({
		attributes: { class: { value: 'func_g' }, onmouseover: { value: text(handler) } },
		childNodes: [
			{ tagName: 'title', textContent: text(title) },
			{ tagName: 'rect', attributes: { fill: { value: '' } }, setAttribute() {} },
		],
	}));
const document = {
	getElementsByTagName: () => frames,
	getElementById: () => ({ style: {}, firstChild: {} }),
};

require('vm').runInNewContext(svg.match(/<!\[CDATA\[([^]*?)\]\]>/)[1] + 'search(term)',
			      { document, searching: 0, term: process.argv[3] });
const marked = frames.filter(frame => frame.childNodes[1].attributes.fill.value);
for (const name of new Set(marked.map(frame => frame.childNodes[0].textContent.replace(/ \([^(]*$/, ''))))
	console.log(name);
