# What the benchmarks share. They read /proc, so they need Linux.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

if [[ ! -f $root/bench/target/classpath ]]; then
  "$root/mvnw" --quiet --batch-mode --file "$root/bench/pom.xml" \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath -Dmdep.outputFile=target/classpath >&2
fi

# perftest PORT OPTION...: runs RabbitMQ's PerfTest against a broker on loopback, as guest.
perftest() {
  java --class-path "$(<"$root/bench/target/classpath")" com.rabbitmq.perf.PerfTest \
    --uri "amqp://guest:guest@127.0.0.1:$1" "${@:2}"
}

now_ms() {
  date +%s%3N
}
