package dev.lakeward.ingest.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.text.StringEscapeUtils;

/** A piece of a page. Text becomes one only by being escaped, so that nothing from a record or an error is taken for markup. */
record Html(String markup) {
    static final Html NOTHING = new Html("");

    private static final String STYLE = resource("page.css");
    private static final String SCRIPT = resource("page.js");

    /** The browser runs and loads nothing but the page's own style and script. */
    static final String POLICY = "default-src 'none'; style-src " + hashOf(STYLE) + "; script-src " + hashOf(SCRIPT)
            + "; img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'";

    /** Fills each {@code %s} of the template. A value is text unless it is {@link Html}, or a list of that. Attributes need double quotes. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    static Html of(String template, Object... values) {
        return new Html(
                template.formatted(Arrays.stream(values).map(Html::markupOf).toArray()));
    }

    static String page(String title, Html body) {
        return of("""
                <!DOCTYPE html>
                <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
                <title>%s</title><link rel="icon" href="data:,"><noscript><meta http-equiv="refresh" content="30"></noscript>
                <style>%s</style></head>
                <body><p id="offline" role="alert" hidden>The instance does not answer. What follows is out of date.</p>
                %s<script>%s</script></body></html>
                """, title, new Html(STYLE), body, new Html(SCRIPT)).markup();
    }

    static String inUrl(Object text) {
        return URLEncoder.encode(text.toString(), UTF_8);
    }

    private static String markupOf(Object value) {
        if (value instanceof List<?> parts) {
            return parts.stream().map(Html::markupOf).collect(joining());
        }
        return value instanceof Html html ? html.markup() : StringEscapeUtils.escapeHtml4(value.toString());
    }

    private static String hashOf(String source) {
        return "'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(source)) + "'";
    }

    private static String resource(String name) {
        try {
            return IOUtils.toString(requireNonNull(Html.class.getResource(name)), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
