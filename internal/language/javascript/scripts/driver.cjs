// @ts-check
// Runs each file of a node:test suite in a process of its own, as `node --test` and
// the runners built on it do. Its arguments are those of the project's runner.
'use strict'
const { spawn } = require('node:child_process')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { job, emit, unitOf, wanted, identify } = require('./events.cjs')

const withValue = /^(-r|--require|--import|--loader|--experimental-loader|-C|--conditions|--env-file)$/
const runnersOwn = /^(--test-(reporter|reporter-destination|concurrency|timeout|name-pattern)|--(reporter|concurrency|timeout|lines|branches|functions|statements|post-compile|coverage-exclude)|-[ctX])$/

/** @type {() => {flags: string[], globs: string[]}} */
function readArguments() {
  const args = process.argv.slice(2)
  const borp = job.Runner === 'borp'
  /** @type {string[]} */
  const flags = job.Runner === 'tsx' ? ['--import=tsx'] : []
  /** @type {string[]} */
  const globs = []
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    if (runnersOwn.test(arg) || (borp && arg === '-r')) args.shift()
    else if (borp && /^(-p|--pattern|-i|--ignore)$/.test(arg)) globs.push((/^-+i/.test(arg) ? '!' : '') + args.shift())
    else if (!arg.startsWith('-')) globs.push(arg.replace(/^['"]|['"]$/g, ''))
    else if (withValue.test(arg)) flags.push(arg, args.shift() ?? '')
    else if (borp ? arg === '--expose-gc' : !arg.startsWith('--test')) flags.push(arg)
  }
  for (const name of borp ? ['.borp.yaml', '.borp.yml'].filter((name) => fs.existsSync(name)) : []) {
    const list = /^files:\s*\n((?:\s*-.*\n?)+)/m.exec(fs.readFileSync(name, 'utf8'))?.[1] ?? ''
    globs.push(...[...list.matchAll(/-\s*['"]?([^'"\s]+)/g)].map((match) => match[1]))
  }
  if (globs.every((glob) => glob.startsWith('!'))) {
    globs.push(...(borp ? ['**/*.test.{js,cjs,mjs}'] : ['**/{*[._-]test,test-*,test}.{js,cjs,mjs,ts}', '**/test/**/*.{js,cjs,mjs}']))
  }
  return { flags, globs }
}

/** @type {(glob: string) => RegExp} A folder stands for the scripts in it. */
function compile(glob) {
  const signs = /** @type {Record<string, string>} */ ({ '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]', '{': '(?:', '}': ')', ',': '|' })
  const source = path.normalize(glob).replace(/\/$/, '').replace(/\*\*\/|\*\*|\[[^\]]*\]|[^\w/]/g, (sign) => signs[sign] ?? (sign.length > 1 ? sign : '\\' + sign))
  return new RegExp(`^${source}(?:/.*\\.[cm]?[jt]s)?$`)
}

/** @type {(dir: string) => string[]} */
const walk = (dir) =>
  fs.readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.name !== 'node_modules' && !entry.name.startsWith('.'))
    .flatMap((entry) => (entry.isDirectory() ? walk(path.join(dir, entry.name)) : [path.join(dir, entry.name)]))

/** @typedef {{names: string[], event: string, message: string}} Outcome */
/** @typedef {{outcomes: Outcome[], done: boolean, failed: boolean, output: string}} Run */

/** @type {(sign: string) => string} The replacement character may stand for half of a surrogate pair. */
const escape = (sign) => (sign === '\ufffd' ? '.' : '\\u' + sign.charCodeAt(0).toString(16).padStart(4, '0'))

/** @type {(name: string) => string[]} The name with all of its marks, with fewer, and with none. */
const spellings = (name) => [name, ...(/ \(#\d+\)$/.test(name) ? spellings(name.replace(/ \(#\d+\)$/, '')) : [])]

/** @type {(name: string) => number[]} Where the separator stands. Any of those may be a part of a title. */
const separators = (name) => [...name.matchAll(/ (?=> )/g)].map((match) => match.index ?? 0)

/** @type {(name: string) => string[]} What the innermost title may be. */
const lastTitles = (name) => [name, ...separators(name).map((at) => name.slice(at + 3))]

/** @type {(name: string) => string[]} What the outermost title may be. */
const firstTitles = (name) => [name, ...separators(name).map((at) => name.slice(0, at))]

/** @type {(unit: string, run: Run) => {id: string, shared: string}[]} */
const idsOf = (unit, run) => identify(run.outcomes.map(({ names }) => `${unit}::${names.join(' > ')}`))

/** @type {(file: string, flags: string[], names: string[]) => Promise<Run>} */
function runFile(file, flags, names) {
  const patterns = [...new Set(names)].map((name) => `--test-name-pattern=^${name.replace(/\W/g, escape)}$`)
  const child = spawn(process.execPath, [...flags, '--test-reporter=/exchange/reporter.cjs', ...patterns, file], { stdio: ['ignore', 'pipe', 'pipe', 'pipe'] })
  let output = ''
  let reported = ''
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (data) => (output = (output + data).slice(-8000)))
  const results = /** @type {import('node:stream').Readable} */ (child.stdio[3])
  results.setEncoding('utf8').on('data', (data) => (reported += data))
  // A file that leaves a server open never ends by itself. The runners give each file 30 seconds or more.
  let quiet = setTimeout(() => {}, 0)
  results.on('data', () => {
    clearTimeout(quiet)
    if (job.Runner === 'borp') quiet = setTimeout(() => child.kill('SIGKILL'), 60_000)
  })
  return new Promise((resolve) =>
    child.on('exit', (code) =>
      setTimeout(() => {
        clearTimeout(quiet)
        for (const stream of child.stdio) stream?.destroy()
        const lines = reported.split('\n').slice(0, -1).map((line) => JSON.parse(line))
        resolve({ outcomes: lines.filter((line) => line.names), done: lines.some((line) => line.done), failed: code !== 0, output })
      }, results.readableEnded ? 0 : 50)))
}

/** @type {(file: string, flags: string[]) => Promise<void>} */
async function testFile(file, flags) {
  const unit = unitOf(file)
  const chosen = (job.Tests ?? []).filter((id) => id.startsWith(unit + '::')).map((id) => id.slice(unit.length + 2))
  const names = chosen.flatMap(spellings)
  // A test in a suite is chosen by its own name. A subtest runs only with its
  // parent and all of its siblings, so a crash then says nothing of it.
  let run = await runFile(file, flags, names.flatMap(lastTitles))
  const ran = new Set(idsOf(unit, run).flatMap(({ id, shared }) => [id, shared]))
  const skipped = new Set(run.outcomes.filter(({ event }) => event === 'skipped').map((outcome) => outcome.names.join(' > ')))
  /** @type {(name: string) => boolean} A subtest that did not run may be the one, or may come before it in the numbering. */
  const mayBeSubtest = (name) => !ran.has(`${unit}::${name}`) || firstTitles(name).slice(1).some((parent) => skipped.has(parent))
  if (run.done && chosen.some((name) => name.includes(' > ') && mayBeSubtest(name))) {
    const whole = await runFile(file, flags, names.flatMap(firstTitles))
    if (whole.done) run = whole
  }
  idsOf(unit, run).forEach(({ id, shared }, i) => emit(run.outcomes[i].event, id, run.outcomes[i].message, shared))
  if (run.failed) process.stdout.write(`${unit}:\n${run.output}\n`)
  if (!run.done && (run.failed || run.outcomes.length > 0 || chosen.length > 0)) emit('crashed', unit)
  if (run.failed && run.outcomes.length === 0) emit('broken', unit, run.output.slice(-2000))
}

async function main() {
  const { flags, globs } = readArguments()
  const [kept, dropped] = [globs.filter((g) => !g.startsWith('!')).map(compile), globs.filter((g) => g.startsWith('!')).map((g) => compile(g.slice(1)))]
  const files = walk('.').filter((file) => kept.some((glob) => glob.test(file)) && !dropped.some((glob) => glob.test(file)) && wanted(file)).sort()
  emit('ready')
  await Promise.all(os.cpus().slice(0, 4).map(async () => {
    for (let file = files.shift(); file !== undefined; file = files.shift()) await testFile(file, flags)
  }))
}

main()
