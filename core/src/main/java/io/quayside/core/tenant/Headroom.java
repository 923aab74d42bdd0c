package io.quayside.core.tenant;

import io.quayside.core.memory.MemoryAccount;

/**
 * The rule that keeps one tenant from taking all of a shared resource. The resource's last part is a reserve, in which a
 * tenant may take more only while it holds less than what stays free. So a tenant that has taken the rest gets none of the
 * reserve, and each later tenant gets at most half of what it finds.
 */
public final class Headroom {
    private Headroom() {}

    /**
     * @param held what the tenant has already
     * @param left what would stay free if the tenant got what it asks for
     */
    public static boolean allows(long held, long left, long reserve) {
        return left >= reserve || held <= left;
    }

    /**
     * Other budgets can push the account's allowance below its balance, and so take its reserve. A tenant that holds little
     * may therefore also use what the account could borrow past its allowance.
     *
     * @param reserveDivisor the reserve is this fraction of the account's allowance
     */
    public static boolean allowsMemory(MemoryAccount account, long heldBytes, long moreBytes, int reserveDivisor) {
        long allowance = account.allowance();
        return allows(heldBytes, allowance - account.bytes() - moreBytes, allowance / reserveDivisor)
                || heldBytes <= account.emergencyBytes() - moreBytes;
    }
}
