package tingchao;

import java.util.*;
import java.util.function.*;
import org.apache.lucene.util.Version;
import org.elasticsearch.Build;
import org.elasticsearch.client.internal.node.NodeClient;
import org.elasticsearch.cluster.node.DiscoveryNodes;
import org.elasticsearch.features.NodeFeature;
import org.elasticsearch.plugins.ActionPlugin;
import org.elasticsearch.plugins.Plugin;
import org.elasticsearch.rest.*;

/** Stands in for the module rest-root, which tells the server's version at `GET /`. */
public class RestRoot extends Plugin implements ActionPlugin, RestHandler {
    @Override
    public Collection<RestHandler> getRestHandlers(
        RestHandlersServices services, Supplier<DiscoveryNodes> nodes, Predicate<NodeFeature> features
    ) {
        return List.of(this);
    }

    @Override
    public List<Route> routes() {
        return List.of(new Route(RestRequest.Method.GET, "/"));
    }

    @Override
    public void handleRequest(RestRequest request, RestChannel channel, NodeClient client) {
        var about = """
            {"version": {"number": "%s", "lucene_version": "%s"}, "tagline": "You Know, for Search"}
            """.formatted(Build.current().version(), Version.LATEST);
        channel.sendResponse(new RestResponse(RestStatus.OK, "application/json", about));
    }
}
