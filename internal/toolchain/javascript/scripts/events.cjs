// @ts-check
// What the scripts that run tests share: the job, and the events that fixmine reads.
'use strict'
const fs = require('node:fs')
const path = require('node:path')

/** @type {{Root: string, Runner: string, Units: string[] | null, Tests: string[] | null, Paths: string[] | null}} */
const job = JSON.parse(fs.readFileSync('/exchange/job.json', 'utf8'))
// Tests replace parts of fs and JSON, so these are taken first.
const output = fs.openSync('/exchange/output', 'a')
const { writeSync } = fs
const { stringify } = JSON

/** @type {(event: string, id?: string, message?: string) => void} */
function emit(event, id = '', message = '') {
  writeSync(output, stringify({ Event: event, ID: id, Message: String(message).slice(0, 2000) }) + '\n')
}

/** @type {(file: string) => string} */
const unitOf = (file) => path.relative(job.Root, path.resolve(file))

/** @type {(file: string) => boolean} */
function wanted(file) {
  const unit = unitOf(file)
  return (!job.Units?.length || job.Units.includes(unit)) && (!job.Paths?.length || job.Paths.some((dir) => unit.startsWith(dir + '/')))
}

/** @type {() => (id: string) => string} Tells tests of one name apart by their order. */
function twins() {
  /** @type {Map<string, number>} */
  const counts = new Map()
  return (id) => {
    const count = (counts.get(id) ?? 0) + 1
    counts.set(id, count)
    return count > 1 ? `${id} (#${count})` : id
  }
}

module.exports = { job, emit, unitOf, wanted, twins }
