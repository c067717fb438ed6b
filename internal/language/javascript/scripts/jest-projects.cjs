// @ts-check
// A reporter for Jest that names the project of each file in the JSON report, in that report's order.
'use strict'
const { writeFileSync } = require('node:fs')

/** @type {Map<unknown, string>} */
const projects = new Map()

module.exports = class {
  /** @type {(test: any, result: unknown) => void} */
  onTestResult(test, result) {
    const { displayName, id, name } = test.context.config
    projects.set(result, `${displayName?.name ?? displayName ?? ''} ${id ?? name}`)
  }

  /** @type {(contexts: unknown, all: {testResults: unknown[]}) => void} */
  onRunComplete(_contexts, all) {
    writeFileSync('/tmp/.projects', JSON.stringify(all.testResults.map((result) => projects.get(result))))
  }
}
