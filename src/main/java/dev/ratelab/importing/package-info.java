/**
 * What the importers of all products share. A product declares an {@link dev.ratelab.importing.Importer}, which
 * reads a config into policies or traffic and notes everything that it assumed or left out. This package names no
 * product.
 */
package dev.ratelab.importing;
