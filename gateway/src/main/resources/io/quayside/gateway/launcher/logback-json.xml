<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder class="ch.qos.logback.classic.encoder.JsonEncoder">
      <withFormattedMessage>true</withFormattedMessage>
      <withMessage>false</withMessage>
      <withArguments>false</withArguments>
      <withContext>false</withContext>
      <withNanoseconds>false</withNanoseconds>
      <withSequenceNumber>false</withSequenceNumber>
    </encoder>
  </appender>
  <include resource="io/quayside/gateway/launcher/logback-levels.xml"/>
</configuration>
