// Zoom and search. The target's names are only ever read as text, and never become markup.
'use strict';
const byId = id => document.getElementById(id);
const graph = byId('graph');
const search = byId('search');
// Parents come before their children. The start and the size are in nanoseconds.
const boxes = Array.from(graph.children, element => ({
	element,
	name: element.querySelector('text').textContent.toLowerCase(),
	depth: Number(element.dataset.depth),
	start: Number(element.dataset.start),
	size: Number(element.dataset.size),
}));
const boxOf = new Map(boxes.map(box => [box.element, box]));
const holds = (outer, inner) => outer.depth <= inner.depth && outer.start <= inner.start &&
	inner.start < outer.start + outer.size;
let focus = boxes[0];

function mark() {
	const wanted = search.value.toLowerCase();
	let outermost = null;
	let matched = 0;

	for (const box of boxes) {
		const matches = wanted !== '' && box.depth > 0 && box.name.includes(wanted);

		box.element.classList.toggle('unmatched', wanted !== '' && !matches);
		if (matches && !(outermost && holds(outermost, box))) {
			outermost = box;
			matched += holds(box, focus) ? focus.size : holds(focus, box) ? box.size : 0;
		}
	}
	byId('matched').textContent =
		wanted && focus ? `${(100 * matched / focus.size).toFixed(1)}% matches` : '';
}

function zoom(target) {
	focus = target;
	for (const box of boxes) {
		const inside = holds(focus, box);
		const width = inside ? box.size / focus.size : 1;
		const x = inside ? (box.start - focus.start) / focus.size : 0;

		box.element.style.display = inside || holds(box, focus) ? '' : 'none';
		box.element.setAttribute('x', `${100 * x}%`);
		box.element.setAttribute('width', `${100 * width}%`);
		box.element.classList.toggle('caller', !inside);
		box.element.classList.toggle('narrow', width < Number(graph.dataset.narrow));
	}
	mark();
}

graph.addEventListener('click', event => {
	const box = boxOf.get(event.target.parentNode);

	if (box)
		zoom(box);
});
graph.addEventListener('mouseover', event => {
	if (boxOf.has(event.target.parentNode))
		byId('details').textContent = event.target.parentNode.firstChild.textContent;
});
search.addEventListener('input', mark);
document.addEventListener('keydown', event => {
	if (event.key === 'Escape') {
		search.value = '';
		zoom(boxes[0]);
	} else if (event.key === '/' && event.target !== search) {
		event.preventDefault();
		search.focus();
	}
});
// Where scripts do not run, as in an <img>, the controls stay hidden.
byId('controls').removeAttribute('display');
