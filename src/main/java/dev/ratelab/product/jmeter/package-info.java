/** JMeter: an import that turns the thread groups of a test plan into traffic sources. */
package dev.ratelab.product.jmeter;
