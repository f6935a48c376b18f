// Measures each expression in our evaluator and in the faster npm peer that can run it, turn about, on the same 1,024
// documents, and prints the median of the rounds. Usage: node compare.mjs PATH_OF_CEL_PEER

import {execFileSync} from 'node:child_process'
import {celEnv, celFunc, CelScalar, parse, plan} from '@bufbuild/cel'
import {strings} from '@bufbuild/cel/ext'
import {Environment} from '@marcbachmann/cel-js'

const rounds = Number(process.env.ROUNDS ?? 5)
const milliseconds = 60
const batchSize = 64
const minPassCount = 5
const warmUpCpuMicroseconds = 500_000

const ours = (...words) => execFileSync(process.argv[2], words, {encoding: 'utf8', maxBuffer: 1 << 26})
// cel-js takes a BigInt for an int.
const workload = JSON.parse(ours('workload'), (_, value) => (Number.isInteger(value) ? BigInt(value) : value))
const contexts = workload.documents.map((data) => ({data}))
const lists = new Map(Object.entries(workload.lists).map(([name, entries]) => [name, new Set(entries)]))

// Beside the scenarios' expressions, some that no scenario measures, from tiny to large.
const expressions = {
  ...workload.expressions,
  number: 'data.sanctions.score > 10',
  membership: "data.subject.country in ['US', 'GB', 'DE'] ? has(data.submission.ubo) : data.subject.attribute3",
  doubles: 'data.subject.attribute2 * 1.5 - double(data.sanctions.score) / 3.0 > data.subject.attribute6 + 200.0',
  collections: "{'a': data.sanctions.score, 'b': data.submission.controlShare}['a'] in [data.submission.owners[0].share, data.subject.attribute1]",
  nested: 'data.submission.owners.all(a, data.submission.owners.exists_one(b, a.share == b.share))',
  time: "timestamp('2026-01-01T00:00:00Z') + duration(string(data.sanctions.score) + 'h') > timestamp('2026-01-01T12:00:00Z')",
  large: Array.from({length: 25}, (_, i) => `data.sanctions.score * 3 + ${i} != data.subject.attribute5`).join(' && '),
  optional: 'data.submission.?ubo.direct.orValue(0) + data.?sanctions.score.orValue(100) > 30',
  bind: 'cel.bind(s, data.sanctions.score, cel.bind(first, data.submission.owners[0], s > 10 && s < 90 || first.share > s))',
  split: "data.subject.email.split('@')[1].split('.').exists(part, part == 'example')",
  substring: "data.subject.legalName.substring(0, data.subject.legalName.indexOf(' ')).lowerAscii() in ['cobalt', 'elm']",
  format: "size('%s: %d (%s)'.format([data.subject.id, data.sanctions.score, data.subject.country])) > 20",
}

// The peer's host functions are as fast as JavaScript allows: each path is split only once.
const steps = new Map()
function hasPath(value, path) {
  if (!steps.has(path)) steps.set(path, path.split('.'))
  for (const step of steps.get(path)) value = value?.[step]
  return value !== undefined
}

const environment = new Environment({enableOptionalTypes: true})
  .registerVariable('data', 'map')
  .registerFunction('hasPath(dyn, string): bool', hasPath)
  .registerFunction('inList(string, dyn): bool', (name, value) => lists.get(name).has(value))

const bufEnvironment = celEnv({
  funcs: [
    ...strings,
    celFunc('hasPath', [CelScalar.DYN, CelScalar.STRING], CelScalar.BOOL, (value, path) => {
      for (const step of path.split('.')) value = value?.get?.(step)
      return value !== undefined
    }),
    celFunc('inList', [CelScalar.STRING, CelScalar.DYN], CelScalar.BOOL, (name, value) => lists.get(name).has(value)),
  ],
})

// Each compiles a source to a function of a context.
const peers = {
  'cel-js': (source) => environment.parse(source),
  '@bufbuild/cel': (source) => plan(bufEnvironment, parse(source)),
}

function canRun(compile, source) {
  try {
    const evaluate = compile(source)
    return contexts.every((context) => typeof evaluate(context) === 'boolean')
  } catch {
    return false
  }
}

function peer(evaluate) {
  const answers = new Uint8Array(contexts.length)
  // Sums each batch's median time. A batch is too short to be interrupted often, even on a busy machine. This leaves out
  // rare garbage collections.
  const measureNs = () => {
    const times = Array.from({length: contexts.length / batchSize}, () => [])
    for (const end = performance.now() + milliseconds; times[0].length < minPassCount || performance.now() < end; ) {
      for (let batch = 0; batch < times.length; ++batch) {
        const start = performance.now()
        for (let i = batch * batchSize; i < (batch + 1) * batchSize; ++i) answers[i] = evaluate(contexts[i])
        times[batch].push(performance.now() - start)
      }
    }
    return (times.reduce((sum, each) => sum + median(each), 0) * 1e6) / contexts.length
  }
  measureNs() // The warm-up.
  return {ns: measureNs(), answers: answers.join('')}
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]

function compare(mode, source, evaluate) {
  const ourTimes = []
  const peerTimes = []
  // On a slow machine, a round's own warm-up ends before the optimising compiler has.
  const start = process.cpuUsage()
  while (process.cpuUsage(start).user < warmUpCpuMicroseconds) contexts.forEach((context) => evaluate(context))
  for (let round = 0; round < rounds; ++round) {
    const theirs = peer(evaluate)
    const mine = JSON.parse(ours(mode, String(milliseconds), source))
    if (mine.answers !== theirs.answers) throw new Error(`the two disagree on ${source}`)
    ourTimes.push(mine.ns)
    peerTimes.push(theirs.ns)
  }
  const [mine, theirs] = [median(ourTimes), median(peerTimes)]
  return `${mine.toFixed(1)} | ${theirs.toFixed(0)} | ${(theirs / mine).toFixed(1)}`
}

console.log('| Expression | Peer | Precompiled, ns | Peer, ns | Ratio | From source, ns | Peer, ns | Ratio |')
console.log('|---|---|--:|--:|--:|--:|--:|--:|')
for (const [name, source] of Object.entries(expressions)) {
  const [fastest] = Object.entries(peers)
    .filter(([, compile]) => canRun(compile, source))
    .map(([peerName, compile]) => ({peerName, compile, ns: peer(compile(source)).ns}))
    .sort((a, b) => a.ns - b.ns)
  if (!fastest) throw new Error(`no peer can run ${source}`)
  const precompiled = compare('precompiled', source, fastest.compile(source))
  const fromSource = compare('source', source, (context) => fastest.compile(source)(context))
  console.log(`| ${name} | ${fastest.peerName} | ${precompiled} | ${fromSource} |`)
}
