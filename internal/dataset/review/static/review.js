// @ts-check
import { element, inputs, takesText, valueOf } from './fields.js'
import { address, ask, parse, Sheet } from './sheet.js'

const pauseMilliseconds = 300

let sheet = new Sheet()
/** The field that the next digit rates. */
let rating = ''
/** While the next task loads, the keys that are meant for it. @type {string[] | null} */
let waiting = null

document.addEventListener('submit', (event) => event.preventDefault())
document.addEventListener('input', (event) => {
	const input = /** @type {HTMLInputElement} */ (event.target)
	sheet.edit(input.name, valueOf(input))
	if (input.name === 'text') sheet.later(() => sheet.preview(), pauseMilliseconds)
	else if (input.name === 'note') sheet.later(() => sheet.save(), pauseMilliseconds)
	else sheet.save()
})
document.addEventListener('focusout', (event) => {
	if (takesText(event.target) && !waiting && !sheet.draft.isEmpty()) sheet.save()
})
addEventListener('pagehide', () => sheet.sendLast())
addEventListener('popstate', () => location.reload())

/**
 * Leaves a task once its changes are saved. The next takes its place in this document,
 * since a key that is pressed between two documents reaches neither.
 * @param {string} id The link's.
 */
async function follow(id) {
	const path = element(id)?.getAttribute('href')
	if (!path || waiting) return
	const typed = (waiting = /** @type {string[]} */ ([]))
	element('sheet').inert = true
	const arrived = (await sheet.save()) && (await load(path))
	element('sheet').inert = false
	waiting = null
	if (!arrived) return
	for (const key of typed) {
		// What follows a key that only the browser can act on would land in the wrong place.
		if (!replay(key)) break
	}
}

/** @param {string} path */
async function load(path) {
	try {
		const page = parse(await (await ask(path)).text())
		clearTimeout(sheet.timer)
		document.title = page.title
		document.body.replaceWith(page.body)
		history.pushState(null, '', address(path))
		scrollTo(0, 0)
		sheet = new Sheet()
		return true
	} catch (error) {
		sheet.remark = String(error instanceof Error ? error.message : error)
		sheet.showState('')
		return false
	}
}

document.addEventListener('click', (event) => {
	const link = /** @type {Element} */ (event.target).closest('nav a')
	if (!link || event.ctrlKey || event.metaKey) return
	event.preventDefault()
	follow(link.id)
})

/** @type {Record<string, () => unknown>} */
const keys = {
	j: () => follow('next'),
	k: () => follow('previous'),
	e: () => element('text').focus(),
	n: () => element('note').focus(),
	x: () => /** @type {HTMLElement} */ (document.querySelector('.tests input')).focus(),
	a: () => inputs('verdict')[0].click(),
	r: () => inputs('verdict')[1].click(),
	u: () => inputs('verdict')[2].click(),
	s: () => (rating = 'statement'),
	t: () => (rating = 'tests'),
	d: () => (rating = 'difficulty'),
}

/** Returns whether the key was one of the page's. @param {string} key */
function press(key) {
	if (waiting) {
		waiting.push(key)
		return true
	}
	if (key === 'Escape') {
		element('sheet').focus()
		return true
	}
	if (takesText(document.activeElement)) return false
	const rated = rating
	rating = ''
	if (rated && /^[0-3]$/.test(key)) {
		inputs(rated)[Number(key)].click()
		return true
	}
	if (!Object.hasOwn(keys, key)) return false
	keys[key]()
	return true
}

/** Acts on a key that had to wait, and returns whether it could. @param {string} key */
function replay(key) {
	if (press(key)) return true
	if (!takesText(document.activeElement)) return false
	if (key === 'Backspace') return document.execCommand('delete')
	return [...key].length === 1 && document.execCommand('insertText', false, key)
}

document.addEventListener('keydown', (event) => {
	if (event.ctrlKey || event.metaKey || event.altKey || event.key === 'Shift' || event.key === 'F5') return
	if (press(event.key)) event.preventDefault()
})
