// @ts-check
// A reporter for Vitest that names the project of each file in the JSON report, in that report's order.
import { writeFileSync } from 'node:fs'

export default class {
  /** @type {(files?: {projectName?: string}[]) => void} Vitest calls this up to version 3. */
  onFinished(files = []) {
    writeFileSync('/tmp/.projects', JSON.stringify(files.map((file) => file.projectName ?? '')))
  }

  /** @type {(modules: {project: {name: string}}[]) => void} */
  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => ({ projectName: module.project.name })))
  }
}
