package io.quayside.interop;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMembers;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.quayside.core.message.MessageFormat;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/shaded/"))
            .importPackages("io.quayside");
    /** The lowest first. */
    private static final List<String> WRITER_LAYERS = List.of(
            "state",
            "session",
            "dispatch",
            "publish",
            "deadletter",
            "declare",
            "stream",
            "consume",
            "txn",
            "inspect",
            "engine");

    private static final String[] PROTOCOLS = {
        "io.quayside.amqp..", "io.quayside.sqs..", "io.quayside.admin..", "io.quayside.bridge.."
    };

    @Test
    void arrowsPointTowardsTheCoreAndNoProtocolKnowsAnother() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("core")
                .definedBy("io.quayside.core..")
                .layer("mapping")
                .definedBy("io.quayside.mapping..")
                .layer("net")
                .definedBy("io.quayside.net..")
                .layer("identity")
                .definedBy("io.quayside.identity..")
                .layer("cluster")
                .definedBy("io.quayside.cluster..")
                .layer("amqp")
                .definedBy(PROTOCOLS[0])
                .layer("sqs")
                .definedBy(PROTOCOLS[1])
                .layer("admin")
                .definedBy(PROTOCOLS[2])
                .layer("bridge")
                .definedBy("io.quayside.bridge..")
                .layer("cli")
                .definedBy("io.quayside.cli..")
                .layer("gateway")
                .definedBy("io.quayside.gateway..")
                .layer("examples")
                .definedBy("io.quayside.examples..")
                .layer("jms")
                .definedBy("io.quayside.jms..")
                .whereLayer("jms")
                .mayNotAccessAnyLayer()
                .whereLayer("jms")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("core")
                .mayNotAccessAnyLayer()
                .whereLayer("mapping")
                .mayOnlyAccessLayers("core")
                .whereLayer("net")
                .mayOnlyAccessLayers("core")
                .whereLayer("identity")
                .mayOnlyAccessLayers("core", "mapping")
                .whereLayer("cluster")
                .mayOnlyAccessLayers("core", "net")
                .whereLayer("amqp")
                .mayOnlyAccessLayers("core", "mapping", "net")
                .whereLayer("sqs")
                .mayOnlyAccessLayers("core", "mapping", "net", "identity")
                .whereLayer("bridge")
                .mayOnlyAccessLayers("core", "mapping")
                .whereLayer("admin")
                .mayOnlyAccessLayers("core", "mapping", "net", "identity", "bridge")
                .whereLayer("cli")
                .mayOnlyAccessLayers("core", "mapping", "bridge")
                .whereLayer("examples")
                .mayNotAccessAnyLayer()
                .check(SOURCE);
    }

    @Test
    void theCoreKnowsNoProtocolAndNoSocket() {
        classes()
                .that()
                .resideInAPackage("io.quayside.core..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.quayside.core..", "java..", "javax.crypto..", "org.slf4j", "org.jspecify..")
                .check(SOURCE);
        noClasses()
                .that()
                .resideInAPackage("io.quayside.core..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\..*Socket.*")
                .check(SOURCE);
    }

    @Test
    void theMappingTouchesNoSocketAndNoFile() {
        noClasses()
                .that()
                .resideInAPackage("io.quayside.mapping..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.netty.channel..", "java.net..", "java.nio.channels..", "java.nio.file..")
                .check(SOURCE);
    }

    @Test
    void protocolsReachQueuesOnlyThroughTheApi() {
        String[] internals = Stream.concat(
                        WRITER_LAYERS.stream(), Stream.of("queue", "routing", "fact", "journal", "disk"))
                .map(name -> "io.quayside.core." + name)
                .toArray(String[]::new);

        noClasses()
                .that()
                .resideInAnyPackage(PROTOCOLS)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(internals)
                .check(SOURCE);
    }

    @Test
    void eachOfTheWritersPackagesUsesOnlyThoseBelowIt() {
        for (int layer = 1; layer < WRITER_LAYERS.size(); layer++) {
            String[] below = WRITER_LAYERS.subList(0, layer).stream()
                    .map(name -> "io.quayside.core." + name)
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAnyPackage(below)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage("io.quayside.core." + WRITER_LAYERS.get(layer))
                    .check(SOURCE);
        }
    }

    /** A message's stored format is the one place where the core must tell the protocols' encodings apart. */
    @Test
    void nothingInTheCoreIsNamedAfterAProtocol() {
        String protocol = ".*(Amqp|Sqs|Sns|Jms|Aws|Celery|MassTransit).*|(?i:(.*_)?(amqp|sqs|sns|jms|aws).*)";
        noClasses()
                .that()
                .resideInAPackage("io.quayside.core..")
                .should()
                .haveNameMatching(protocol)
                .check(SOURCE);
        noMembers()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage("io.quayside.core..")
                .and()
                .areNotDeclaredIn(MessageFormat.class)
                .should()
                .haveNameMatching(protocol)
                .check(SOURCE);
    }

    @Test
    void noTwoClassesOfTheServerShareAName() {
        Map<String, List<String>> packagesByName = SOURCE.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .filter(type -> !type.getPackageName().matches("io.quayside.(examples|testsupport).*"))
                .collect(Collectors.groupingBy(
                        JavaClass::getSimpleName, Collectors.mapping(JavaClass::getPackageName, Collectors.toList())));

        assertThat(packagesByName.entrySet())
                .filteredOn(name -> name.getValue().size() > 1)
                .isEmpty();
    }

    @Test
    void theWriterTakesItsTimeFromTheClockThatItIsGiven() {
        noClasses()
                .that()
                .resideInAPackage("io.quayside.core..")
                .and()
                // These two pace threads, and decide nothing.
                .doNotHaveSimpleName("SyncPacer")
                .and()
                .doNotHaveSimpleName("WriterThread")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(SOURCE);
    }

    @Test
    void ratisStaysInOnePackage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..cluster.raft")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.ratis..")
                .check(SOURCE);
    }

    @Test
    void packagesFormNoCycles() {
        slices().matching("io.quayside.(**)").should().beFreeOfCycles().check(SOURCE);
    }
}
