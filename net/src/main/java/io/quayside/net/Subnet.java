package io.quayside.net;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A range of IP addresses. */
public final class Subnet {
    private final InetAddress network;
    private final IpSubnetFilterRule rule;

    private Subnet(InetAddress network, int prefixBits) {
        this.network = network;
        this.rule = new IpSubnetFilterRule(network, prefixBits, IpFilterRuleType.ACCEPT);
    }

    /** Reads an address, or a range such as 10.0.0.0/8. Never looks up a host's name. */
    public static Optional<Subnet> parse(String cidr) {
        String[] parts = cidr.split("/", 2);
        InetAddress network = NetUtil.createInetAddressFromIpAddressString(parts[0]);
        if (network == null) {
            return Optional.empty();
        }
        int allBits = network.getAddress().length * Byte.SIZE;
        int bits = parts.length == 1 ? allBits : parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
        return bits < 0 || bits > allBits ? Optional.empty() : Optional.of(new Subnet(network, bits));
    }

    public boolean contains(InetAddress address) {
        return address.getClass() == network.getClass() && rule.matches(new InetSocketAddress(address, 0));
    }
}
