<included>
  <logger name="quayside.audit" level="${quayside.audit.level:-off}"/>
  <!-- Bridges report what their clients run into. At debug, these would also log keys and bodies. -->
  <logger name="software.amazon.awssdk" level="off"/>
  <logger name="com.rabbitmq" level="off"/>
  <!-- The cluster reports its own elections and changes. Ratis would add a stack trace for each retry. -->
  <logger name="org.apache.ratis" level="${quayside.ratis.level:-error}"/>
  <root level="${quayside.log.level}">
    <appender-ref ref="stderr"/>
  </root>
</included>
