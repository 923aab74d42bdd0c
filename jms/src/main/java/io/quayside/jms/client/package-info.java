/**
 * JMS's classic API. What a connection and its sessions change is guarded by the lock of its uplink.
 */
package io.quayside.jms.client;
