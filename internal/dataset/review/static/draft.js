// @ts-check

/**
 * @typedef {{value: string, over: string[]}} Edit A field's new value, and those that it may replace.
 */

/** The edits of one task that the server has not confirmed. The browser keeps them across a reload. */
export class Draft {
	/** @param {string} scope @param {string} id */
	constructor(scope, id) {
		this.prefix = `${scope} draft `
		this.id = id
		this.key = this.prefix + id
		const stored = this.stored()
		/** @type {Record<string, Edit>} */
		this.edits = stored.edits
		/** The statement that was on show at the last edit. @type {string} */
		this.read = stored.read
	}

	isEmpty() {
		return Object.keys(this.edits).length === 0
	}

	/** @param {string} name @param {string} value @param {string} saved The value that the server gave last. */
	set(name, value, saved) {
		const over = this.edits[name]?.over ?? [saved]
		if (over.every((old) => old === value)) {
			this.drop(name)
			return
		}
		this.edits[name] = { value, over }
		this.keep()
	}

	/** @param {string} name */
	drop(name) {
		const stored = this.stored()
		// Another tab may have put a value of its own there.
		if (stored.edits[name]?.value === this.edits[name]?.value) delete stored.edits[name]
		delete this.edits[name]
		this.store(stored)
	}

	/** Returns a request's body. Its values may be saved though no answer comes, so later ones may replace them. */
	send() {
		const change = structuredClone({ id: this.id, edits: this.edits, read: this.read })
		for (const edit of Object.values(this.edits)) {
			if (!edit.over.includes(edit.value)) edit.over.push(edit.value)
		}
		this.keep()
		return change
	}

	/** @param {string} name @param {string} value What the server has confirmed. */
	confirm(name, value) {
		const edit = this.edits[name]
		if (edit?.value === value) {
			this.drop(name)
		} else if (edit) {
			edit.over = [value]
			this.keep()
		}
	}

	keep() {
		if (!this.isEmpty()) this.store({ edits: { ...this.stored().edits, ...this.edits }, read: this.read })
	}

	/** The ids of the other tasks that have a draft. */
	others() {
		return Object.keys(storage)
			.filter((key) => key.startsWith(this.prefix) && key !== this.key)
			.map((key) => key.slice(this.prefix.length))
	}

	stored() {
		return JSON.parse(storage[this.key] ?? '{"edits": {}, "read": ""}')
	}

	/** @param {{edits: Record<string, Edit>, read: string}} draft */
	store(draft) {
		try {
			if (Object.keys(draft.edits).length > 0) storage[this.key] = JSON.stringify(draft)
			else delete storage[this.key]
		} catch {
			// The storage is full. The edits are still on the page, and are still sent.
		}
	}
}

/** What the tabs share, or this tab's own where the browser allows no storage. @type {Record<string, string>} */
export const storage = (() => {
	try {
		return localStorage
	} catch {
		return {}
	}
})()
