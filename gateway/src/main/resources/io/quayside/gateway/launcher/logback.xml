<configuration>
  <!-- Standard output is kept for the line that says the server is ready. -->
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <!-- Messages quote clients' text, which must not forge a line or drive the terminal. -->
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %replace(%msg){'[\p{Cc}\p{Zl}\p{Zp}]', '?'}%n</pattern>
    </encoder>
  </appender>
  <include resource="io/quayside/gateway/launcher/logback-levels.xml"/>
</configuration>
