// @ts-check
'use strict'

const form = /** @type {HTMLFormElement} */ (document.getElementById('sheet'))
const text = /** @type {HTMLTextAreaElement} */ (document.getElementById('text'))
const notice = /** @type {HTMLElement} */ (document.getElementById('status'))

/** Requests go out one after another, and this tells whether the last save held. */
let saved = Promise.resolve(true)
let previewTimer = 0
/** The field that the next digit rates. */
let rating = ''

/** @param {string} selector @returns {HTMLInputElement[]} */
const inputs = (selector) => Array.from(form.querySelectorAll(selector))

/** @param {'save' | 'preview'} action @returns {Promise<boolean>} */
async function request(action) {
	const fields = new FormData(form)
	/** @param {string} name @returns {number | null} */
	const number = (name) => (fields.has(name) ? Number(fields.get(name)) : null)
	const decision = {
		verdict: fields.get('verdict'), statement: number('statement'), tests: number('tests'), difficulty: fields.get('difficulty'),
		note: fields.get('note'), dropped: inputs('[name=test]:not(:checked)').map((box) => box.value),
	}
	try {
		const reply = await fetch(`${location.pathname}/${action}`, { method: 'POST', body: JSON.stringify({ decision, text: text.value, seen: document.body.dataset.seen }) })
		if (!reply.ok) throw new Error(await reply.text())
		const page = new DOMParser().parseFromString(await reply.text(), 'text/html')
		for (const part of page.querySelectorAll('.live')) document.getElementById(part.id)?.replaceWith(part)
		if (action === 'save') document.body.dataset.seen = page.body.dataset.seen
		notice.className = ''
		notice.textContent = action === 'save' ? 'Saved' : 'Esc saves the statement'
		return true
	} catch (error) {
		notice.className = 'failed'
		notice.textContent = `Not saved: ${error instanceof Error ? error.message : error}`
		return false
	}
}

form.addEventListener('submit', (event) => event.preventDefault())
form.addEventListener('change', () => {
	clearTimeout(previewTimer)
	notice.textContent = 'Saving'
	saved = saved.then(() => request('save'))
})
text.addEventListener('input', () => {
	clearTimeout(previewTimer)
	previewTimer = setTimeout(() => { saved = saved.then(async (held) => { await request('preview'); return held }) }, 300)
})

/** A task is left only once its changes are saved. @param {string} id */
async function follow(id) {
	const link = document.getElementById(id)
	if (link instanceof HTMLAnchorElement && (await saved)) location.href = link.href
}

/** @type {Record<string, () => unknown>} */
const keys = {
	j: () => follow('next'), k: () => follow('previous'),
	e: () => text.focus(), n: () => inputs('#note')[0].focus(), x: () => inputs('[name=test]')[0].focus(),
	a: () => inputs('[name=verdict]')[0].click(), r: () => inputs('[name=verdict]')[1].click(), u: () => inputs('[name=verdict]')[2].click(),
	s: () => (rating = 'statement'), t: () => (rating = 'tests'), d: () => (rating = 'difficulty'),
}

for (const link of document.querySelectorAll('nav a')) {
	link.addEventListener('click', (event) => { event.preventDefault(); follow(link.id) })
}

document.addEventListener('keydown', (event) => {
	const typing = event.target === text || event.target === inputs('#note')[0]
	if (event.key === 'Escape') form.focus()
	if (typing || event.ctrlKey || event.metaKey || event.altKey) return
	if (rating && /^[0-3]$/.test(event.key)) inputs(`[name=${rating}]`)[Number(event.key)].click()
	rating = ''
	if (Object.hasOwn(keys, event.key)) {
		event.preventDefault()
		keys[event.key]()
	}
})
