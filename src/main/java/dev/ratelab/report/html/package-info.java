/** The report: one HTML page that needs no other file. Text from users and logs is always escaped. */
package dev.ratelab.report.html;
