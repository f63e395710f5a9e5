/**
 * The registry of real products. Each product has a package below this one for its limiter, export, import and
 * notes, and one line in {@link dev.ratelab.product.Products}. Products do not use each other.
 */
package dev.ratelab.product;
