/** The entry point, which joins the command line and the window. The page docs/architecture.md maps the packages. */
package dev.ratelab;
