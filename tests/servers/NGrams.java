package tingchao;

import java.util.Map;
import org.apache.lucene.analysis.ngram.NGramTokenizer;
import org.elasticsearch.index.analysis.TokenizerFactory;
import org.elasticsearch.indices.analysis.AnalysisModule.AnalysisProvider;
import org.elasticsearch.plugins.AnalysisPlugin;
import org.elasticsearch.plugins.Plugin;

/** Stands in for the module analysis-common, whose `ngram` is this tokenizer of Lucene's. */
public class NGrams extends Plugin implements AnalysisPlugin {
    @Override
    public Map<String, AnalysisProvider<TokenizerFactory>> getTokenizers() {
        return Map.of("ngram", (index, environment, name, settings) -> {
            int least = settings.getAsInt("min_gram", 1), most = settings.getAsInt("max_gram", 2);
            return TokenizerFactory.newFactory(name, () -> new NGramTokenizer(least, most));
        });
    }
}
