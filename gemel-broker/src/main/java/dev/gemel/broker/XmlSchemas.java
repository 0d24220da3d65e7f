package dev.gemel.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gemel.core.broker.Inbox;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.transform.sax.SAXSource;
import javax.xml.validation.Schema;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.Validator;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;

/** Validates XML for one thread. Neither a schema nor a body can make it read a file or an address. */
final class XmlSchemas implements Inbox.Validator {
    private static final int KEPT = 32;
    private static final int CAUSE_CHARACTERS = 500;

    private final Map<String, Schema> compiled = new HashMap<>();

    @Override
    public Optional<Fault> check(String schema, List<byte[]> bodies, boolean binary) {
        int nth = 0;
        try {
            Validator validator = compile(schema).newValidator();
            validator.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
            validator.setProperty(XMLConstants.ACCESS_EXTERNAL_SCHEMA, "");
            XMLReader reader = reader();
            for (byte[] body : bodies) {
                nth++;
                // Text has been decoded already, whatever encoding it declares.
                validator.validate(new SAXSource(
                        reader,
                        binary
                                ? new InputSource(new ByteArrayInputStream(body))
                                : new InputSource(new StringReader(new String(body, UTF_8)))));
            }
            return Optional.empty();
        } catch (SAXException | IOException | StackOverflowError e) {
            // Every server encoding can hold ASCII.
            String cause = String.valueOf(e.getMessage()).replaceAll("[^ -~]", "?");
            return Optional.of(new Fault(
                    nth,
                    (nth == 0 ? "the XML schema of its type is unusable: " : "")
                            + cause.substring(0, Math.min(cause.length(), CAUSE_CHARACTERS))));
        }
    }

    private Schema compile(String text) throws SAXException {
        Schema schema = compiled.get(text);
        if (schema == null) {
            SchemaFactory factory = SchemaFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
            factory.setProperty(XMLConstants.ACCESS_EXTERNAL_SCHEMA, "");
            schema = factory.newSchema(new SAXSource(reader(), new InputSource(new StringReader(text))));
            if (compiled.size() == KEPT) {
                compiled.clear();
            }
            compiled.put(text, schema);
        }
        return schema;
    }

    private static XMLReader reader() throws SAXException {
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultNSInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            return factory.newSAXParser().getXMLReader();
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }
}
