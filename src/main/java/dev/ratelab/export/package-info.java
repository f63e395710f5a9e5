/**
 * What all exports share. A {@link dev.ratelab.export.Target} writes a policy as one product's config, from a {@link
 * dev.ratelab.export.CodeTemplate}. It also gives a <em>model</em>: a policy that decides as that config will. {@link
 * dev.ratelab.export.ExportMeasurement} runs the policy and the model on the same traffic, to show what the export
 * changes.
 *
 * <p>The targets themselves are in the products' packages. This package names none of them.
 */
package dev.ratelab.export;
