// @ts-check
import { Draft, storage } from './draft.js'
import { button, element, labelOf, make, setField } from './fields.js'

const scope = document.body.dataset.scope ?? ''
const retryMilliseconds = 1500

// A server that is started again has a new secret in its address. A tab that opens it tells the older ones.
storage[`${scope} address`] = new URL('.', location.href).pathname

/** @param {string} path */
export const address = (path) => storage[`${scope} address`] + path

/** @param {string} path @param {object} [body] @param {RequestInit} [options] */
export async function ask(path, body, options) {
	const request = body ? { method: 'POST', body: JSON.stringify(body), ...options } : {}
	const reply = await fetch(address(path), request).catch(() => {
		throw new Error('The server does not answer. Start `fixmine review` again, and open the address that it prints.')
	})
	if (!reply.ok) throw new Error(await reply.text())
	return reply
}

/** @param {string} html */
export const parse = (html) => new DOMParser().parseFromString(html, 'text/html')

/** The task on show. It sends its draft, one request at a time, until the server has it. */
export class Sheet {
	constructor() {
		/** The values that the server gave last. @type {Record<string, string>} */
		this.saved = JSON.parse(document.body.dataset.fields ?? '')
		this.draft = new Draft(scope, document.body.dataset.id ?? '')
		/** @type {Record<string, {why: string, stale: boolean}>} */
		this.refused = {}
		/** Why the last request failed, and what the reviewer should know of it otherwise. */
		this.failure = ''
		this.remark = ''
		this.turn = Promise.resolve()
		this.timer = 0
		this.show('')
		if (!this.draft.isEmpty()) this.save()
	}

	/** @param {string} name @param {string} value */
	edit(name, value) {
		this.draft.read = element('text').value
		this.draft.set(name, value, this.saved[name])
		if (!this.draft.edits[name]) delete this.refused[name]
		this.remark = ''
		if (this.draft.isEmpty()) this.showState('Saved')
		else this.showState(name === 'text' ? 'Esc saves the statement' : 'Saving')
	}

	/** @param {() => unknown} action @param {number} milliseconds */
	later(action, milliseconds) {
		clearTimeout(this.timer)
		this.timer = setTimeout(action, milliseconds)
	}

	/** Resolves to whether all is saved. */
	async save() {
		clearTimeout(this.timer)
		this.turn = this.turn.then(() => this.send())
		await this.turn
		return this.draft.isEmpty()
	}

	async send() {
		this.failure = ''
		if (!this.draft.isEmpty()) {
			const change = this.draft.send()
			try {
				this.take(change, await (await ask('save', change)).json())
			} catch (error) {
				this.failure = String(error instanceof Error ? error.message : error)
				this.later(() => this.save(), retryMilliseconds)
			}
		}
		this.show(this.draft.isEmpty() ? 'Saved' : 'Saving')
	}

	/** @param {ReturnType<Draft['send']>} change @param {{page: string, refused: Sheet['refused']}} answer */
	take(change, answer) {
		const page = this.showLive(answer.page)
		const saved = JSON.parse(page.body.dataset.fields ?? '')
		if (saved.text !== this.saved.text && !change.edits.text) {
			this.remark = 'The statement has changed, in another tab or in its file. Read it again.'
		}
		this.saved = saved
		this.refused = answer.refused
		for (const [name, edit] of Object.entries(change.edits)) {
			if (!this.refused[name]) this.draft.confirm(name, edit.value)
		}
	}

	/** Has the flags follow the statement as it is typed. A failure shows when it is saved. */
	preview() {
		if (this.failure) return this.save()
		this.turn = this.turn
			.then(() => ask('preview', { id: this.draft.id, read: element('text').value }))
			.then(async (reply) => { this.showLive((await reply.json()).page) })
			.catch(() => {})
	}

	/** The page is closing. The draft stays in the browser in case this does not arrive. */
	sendLast() {
		if (!this.draft.isEmpty()) ask('save', this.draft.send(), { keepalive: true }).catch(() => {})
	}

	/** @param {string} html */
	showLive(html) {
		const page = parse(html)
		for (const part of page.querySelectorAll('.live')) element(part.id)?.replaceWith(part)
		return page
	}

	/** @param {string} status */
	show(status) {
		for (const [name, value] of Object.entries(this.saved)) setField(name, this.draft.edits[name]?.value ?? value)
		this.showState(status)
	}

	/** @param {string} status What to say if nothing is wrong. */
	showState(status) {
		const problems = Object.keys(this.refused).filter((name) => this.draft.edits[name]).map((name) => this.refusal(name))
		if (this.failure) {
			problems.push(make('div', `Not saved: ${this.failure} This browser keeps your changes, and tries again.`))
		}
		element('status').className = problems.length > 0 ? 'failed' : ''
		element('status').textContent = problems.length > 0 ? 'Not saved' : status
		if (this.remark) problems.push(make('div', this.remark))
		for (const id of this.draft.others()) {
			const link = make('a', id)
			link.setAttribute('href', address(`1?id=${encodeURIComponent(id)}`))
			problems.push(make('div', 'This browser keeps changes to ', link, ' that may not be saved. Open it to save them.'))
		}
		// A button that is replaced while it is pressed would lose the click.
		const unchanged = problems.map((problem) => problem.outerHTML).join('') === element('problems').innerHTML
		if (!unchanged) element('problems').replaceChildren(...problems)
	}

	/** @param {string} name */
	refusal(name) {
		const { why, stale } = this.refused[name]
		const problem = make('div', make('p', `${labelOf(name)} is not saved: ${why}.`))
		if (stale) {
			problem.append(make('p', 'What is saved:'), make('pre', this.saved[name] || '(nothing)'))
			problem.append(button('Save mine', () => {
				this.draft.edits[name].over = [this.saved[name]]
				this.draft.read = element('text').value
				this.save()
			}))
		}
		problem.append(button('Discard mine', () => {
			this.draft.drop(name)
			this.show('')
			this.save().then(() => this.preview())
		}))
		return problem
	}
}
