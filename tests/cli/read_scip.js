// Prints a SCIP index as JSON, as Sourcegraph's own indexer reads one.
const { scip } = require(process.argv[2] + "/dist/src/scip.js");

const index = scip.Index.deserializeBinary(require("node:fs").readFileSync(process.argv[3]));
console.log(JSON.stringify(index.toObject()));
