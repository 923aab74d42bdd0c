package io.quayside.legacy;

import javax.jms.Connection;
import javax.jms.ConnectionFactory;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TextMessage;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Quotes a price for each small European enquiry, and leaves the others in the queue. It uses JMS 1.1 alone. */
public final class QuoteDesk {
    private static final int CENTS_A_PALLET = 4200;

    private QuoteDesk() {}

    @SuppressWarnings("BanJNDI") // The names are constants, and the context is local.
    public static void main(String[] arguments) throws NamingException, JMSException {
        Context names = new InitialContext();
        Connection connection = ((ConnectionFactory) names.lookup("ConnectionFactory")).createConnection();
        try {
            connection.start();
            serve(connection.createSession(true, Session.SESSION_TRANSACTED), (Queue) names.lookup("jms/Enquiries"));
        } finally {
            connection.close();
        }
    }

    private static void serve(Session session, Queue enquiries) throws JMSException {
        MessageConsumer consumer = session.createConsumer(enquiries, "region = 'eu' AND pallets <= 10");
        MessageProducer producer = session.createProducer(null);
        while (true) {
            TextMessage enquiry = (TextMessage) consumer.receive();
            int cents = enquiry.getIntProperty("pallets") * CENTS_A_PALLET;
            TextMessage quote =
                    session.createTextMessage("{\"enquiry\": " + enquiry.getText() + ", \"cents\": " + cents + "}");
            quote.setJMSCorrelationID(enquiry.getJMSCorrelationID());
            producer.send(enquiry.getJMSReplyTo(), quote);
            session.commit();
        }
    }
}
