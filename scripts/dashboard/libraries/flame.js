/*! d3-flame-graph: Copyright Martin Spier, Apache License 2.0. d3: Copyright Mike Bostock, ISC
 * License; d3-ease also Copyright Robert Penner, BSD 3-Clause License. */
export { default as flamegraph } from "d3-flame-graph";
export { select } from "d3-selection";
