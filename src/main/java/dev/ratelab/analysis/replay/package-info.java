/** Records checkpoints of a run, and replays from them to show a moment or to explain an attempt. */
package dev.ratelab.analysis.replay;
