package tingchao;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.FeatureField;
import org.apache.lucene.search.Query;
import org.elasticsearch.common.lucene.BytesRefs;
import org.elasticsearch.index.mapper.*;
import org.elasticsearch.index.query.SearchExecutionContext;
import org.elasticsearch.index.query.TermQueryBuilder;
import org.elasticsearch.plugins.MapperPlugin;
import org.elasticsearch.plugins.Plugin;
import org.elasticsearch.plugins.SearchPlugin;
import org.elasticsearch.xcontent.XContentParser;

/**
 * Stands in for the module mapper-extras, as far as Tingchao uses it: the type `rank_features` and
 * the linear `rank_feature` query, both on Lucene's FeatureField.
 */
public class RankFeatures extends Plugin implements MapperPlugin, SearchPlugin {
    private static final String TYPE = "rank_features";

    @Override
    public Map<String, Mapper.TypeParser> getMappers() {
        return Map.of(TYPE, new FieldMapper.TypeParser((name, context) -> new Definition(name)));
    }

    @Override
    public List<QuerySpec<?>> getQueries() {
        return List.of(new QuerySpec<>("rank_feature", TermQueryBuilder::new, RankFeatures::query));
    }

    private static TermQueryBuilder query(XContentParser parser) throws IOException {
        var options = parser.map();
        var path = (String) options.remove("field");
        if (!options.equals(Map.of("linear", Map.of()))) {
            throw new IllegalArgumentException("The stand-in does not take " + options);
        }
        int dot = path.lastIndexOf('.');
        return new TermQueryBuilder(path.substring(0, dot), path.substring(dot + 1));
    }

    private static class Definition extends FieldMapper.Builder {
        Definition(String name) { super(name); }

        public String contentType() { return TYPE; }

        protected FieldMapper.Parameter<?>[] getParameters() { return new FieldMapper.Parameter<?>[0]; }

        public FieldMapper build(MapperBuilderContext context) {
            return new Indexing(leafName(), new Searching(context.buildFullName(leafName())));
        }
    }

    private static class Searching extends MappedFieldType {
        Searching(String name) { super(name, IndexType.terms(true, false), false, Map.of()); }

        public String typeName() { return TYPE; }

        public ValueFetcher valueFetcher(SearchExecutionContext context, String format) {
            return SourceValueFetcher.identity(name(), context, format);
        }

        public Query termQuery(Object feature, SearchExecutionContext context) {
            return FeatureField.newLinearQuery(name(), BytesRefs.toString(feature), 1);
        }
    }

    private static class Indexing extends FieldMapper {
        Indexing(String name, Searching type) { super(name, type, BuilderParams.empty()); }

        protected String contentType() { return TYPE; }

        protected boolean supportsParsingObject() { return true; }

        public FieldMapper.Builder getMergeBuilder() { return new Definition(leafName()).init(this); }

        protected void parseCreateField(DocumentParserContext context) throws IOException {
            var parser = context.parser();
            context.path().setWithinLeafObject(true);
            while (parser.nextToken() != XContentParser.Token.END_OBJECT) {
                var feature = parser.currentName();
                if (feature.contains(".")) {  // As the real module does.
                    throw new IllegalArgumentException("A dot in the feature " + feature);
                }
                parser.nextToken();
                context.doc().add(new FeatureField(fullPath(), feature, parser.floatValue()));
            }
            context.path().setWithinLeafObject(false);
        }
    }
}
