package dev.ratelab.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.policy.Policy;
import dev.ratelab.product.Exports;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Web;
import java.util.List;
import org.junit.jupiter.api.Test;

class CodeTemplateTest {
    private static final String UNSAFE = "a\"b\\\n<&> {{name}} é";

    @Test
    void aUsersTextStaysInsideItsCommentAndIsNotEscapedForHtml() {
        TemplateValues values = new TemplateValues().put("mark", "#").put("lines", List.of(UNSAFE));
        assertThat(CodeTemplate.of(Export.class, "heading").render(values)).isEqualTo("# a\"b??<&> {{name}} é\n\n");
    }

    @Test
    void aUsersTextStaysInsideItsStringLiteral() {
        TemplateValues values =
                new TemplateValues().put("equals", true).put("value", "client").put("text", UNSAFE);
        assertThat(CodeTemplate.of(Export.class, "java-expressions")
                        .render(values)
                        .strip())
                .isEqualTo("client.equals(\"a\\\"b\\\\\\n<&> {{name}} \\u00E9\")");
    }

    @Test
    void aFileHasOnlyTheHelpersThatItOrAnotherHelperCalls() {
        Policy policy = Web.policies("{'rules': [{'key': 'ip', 'limiter': " + Lab.bucket(1, "1/s") + "}]}")
                .policies()
                .get(0);
        assertThat(Exports.export(Exports.find("guava"), policy, 0).body())
                .contains("String network(", "String prefix(")
                .doesNotContain("within(", "sender(", "loose(");
    }
}
