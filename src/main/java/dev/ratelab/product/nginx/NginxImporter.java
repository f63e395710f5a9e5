package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.List;

/** Imports an nginx config, or a fragment of one, with the files that it includes. */
final class NginxImporter implements Importer {
    @Override
    public About about() {
        return new About(
                Message.of("product.nginx.import.title"),
                Syntax.OTHER,
                ".*\\.conf",
                List.of("limit_req", "limit_conn", "include "));
    }

    @Override
    public void read(ConfigText config) {
        new NginxConfig().read(new NginxIncludes(config).readConfig(), config);
    }

    @Override
    public List<Path> includedFiles(Path file) {
        return NginxIncludes.namedBy(file);
    }
}
