package dev.lakeward.ingest.util;

import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps secrets out of everything that is printed, including what other libraries say in their errors. */
public final class Secrets {
    public static final String MASK = "******";

    private static final Pattern SECRET_KEY = Pattern.compile(
            "(?i)password|passwd|secret|[.-]token$|credential$|\\.header\\.|access-key|sse\\.key|jaas\\.config|user\\.info|access\\.key|account\\.key|encryption\\.key|\\.sas\\.|keystore\\.key$|private\\.key|cryption-key|credentials-json|sas-token|connection-string|initial\\.option\\..*(pwd|pass$|token|credential|connection.?string|(api|private|account|access).?key)");
    private static final Pattern URL_CREDENTIALS = Pattern.compile(
            "(?<=://)[^\\s/@:]*:[^\\s,]*@|(?<=https?://)[^\\s/@]+@|(?<=:(?:thin|oci):)[^\\s/@]+/[^\\s@]+@");
    private static final Pattern URL_PARAMETER = Pattern.compile(
            "(?i)([;?&:,(/]\\w*(?:password|pwd|secret|token|accountkey)\\w*=)(?:\\{(?:[^}]|}})*+}|[^;&\\s]+)");
    /** A server may repeat only the secret of "client:secret" or of "Bearer token". Short ones are left, since they may be ports. */
    private static final Pattern SECRET_PART = Pattern.compile("^(?:[\\w.@-]+:|(?i:Bearer|Basic) +)([^\\s/:,]{8,})$");

    private static final Pattern JAAS_SECRET =
            Pattern.compile("(?i)(?:password|secret|token)\\w*\\s*=\\s*[\"']?([^\"'\\s;]+)");

    /**
     * Masking shorter secrets would hide ordinary words and numbers. {@link #isSecretKey} still hides them in listings.
     */
    private static final int SHORTEST_MASKED = 4;

    private static final Map<String, String> KNOWN = new ConcurrentSkipListMap<>(
            Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    private static final Set<String> KEYS_FROM_ENVIRONMENT = new ConcurrentSkipListSet<>();

    private Secrets() {}

    /** Notes a key whose value comes from an environment variable, which is how a user marks any value as secret. */
    public static void rememberKey(String key) {
        KEYS_FROM_ENVIRONMENT.add(key);
    }

    /** Regular expressions of which one is found in the key or in the value of each secret setting. They hold no secret. */
    public static Stream<String> patterns() {
        return Stream.concat(
                Stream.of(SECRET_KEY, URL_CREDENTIALS, URL_PARAMETER).map(Pattern::pattern),
                KEYS_FROM_ENVIRONMENT.stream().map(key -> Pattern.quote(key) + "$"));
    }

    public static boolean isSecretKey(String key) {
        return SECRET_KEY.matcher(key).find();
    }

    public static void remember(String secret, String shownAs) {
        if (secret.length() >= SHORTEST_MASKED) {
            KNOWN.put(secret, shownAs);
        }
        SECRET_PART.matcher(secret).results().forEach(part -> KNOWN.putIfAbsent(part.group(1), MASK));
        JAAS_SECRET.matcher(secret).results().forEach(inner -> remember(inner.group(1), MASK));
    }

    public static String hide(String text) {
        String hidden = URL_CREDENTIALS.matcher(text).replaceAll(MASK + "@");
        hidden = URL_PARAMETER.matcher(hidden).replaceAll("$1" + MASK);
        for (Map.Entry<String, String> secret : KNOWN.entrySet()) {
            hidden = hidden.replace(secret.getKey(), secret.getValue());
        }
        return hidden;
    }
}
