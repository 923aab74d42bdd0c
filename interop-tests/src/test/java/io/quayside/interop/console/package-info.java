/** The console, in real browsers. */
package io.quayside.interop.console;
