package tingchao;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.opensearch.Version;
import org.opensearch.cluster.node.DiscoveryNode;
import org.opensearch.common.network.NetworkService;
import org.opensearch.common.settings.Setting;
import org.opensearch.common.settings.Setting.Property;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.util.PageCacheRecycler;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.common.transport.BoundTransportAddress;
import org.opensearch.core.common.transport.TransportAddress;
import org.opensearch.core.indices.breaker.CircuitBreakerService;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.NetworkPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.rest.BytesRestResponse;
import org.opensearch.rest.RestChannel;
import org.opensearch.rest.RestHandler;
import org.opensearch.rest.RestRequest;
import org.opensearch.telemetry.tracing.Tracer;
import org.opensearch.threadpool.ThreadPool;
import org.opensearch.transport.TcpChannel;
import org.opensearch.transport.TcpServerChannel;
import org.opensearch.transport.TcpTransport;
import org.opensearch.transport.Transport;
import org.opensearch.transport.client.node.NodeClient;

/** Refuses requests that lack the node's secret, and offers a transport that opens no port. */
public final class Guard extends Plugin implements ActionPlugin, NetworkPlugin {
    /** SHA-256 of the one Authorization header that is let in. Unset, it matches none. */
    private static final Setting<String> DIGEST =
        Setting.simpleString("tingchao.authorization_digest", Property.NodeScope, Property.Filtered);

    private static final String REFUSAL = """
        {"error": {"type": "node_secret_required", "reason": "Use the URL that \
        `tingchao engine start` prints, and not from a web page."}, "status": 401}
        """;

    private final byte[] digest;

    public Guard(Settings settings) {
        digest = HexFormat.of().parseHex(DIGEST.get(settings));
    }

    @Override
    public List<Setting<?>> getSettings() {
        return List.of(DIGEST);
    }

    @Override
    public UnaryOperator<RestHandler> getRestHandlerWrapper(ThreadContext context) {
        return handler -> new RestHandler.Wrapper(handler) {
            @Override
            public void handleRequest(RestRequest request, RestChannel channel, NodeClient client)
                throws Exception {
                if (hasSecret(request) && !isFromPage(request)) {
                    super.handleRequest(request, channel, client);
                } else {
                    // No WWW-Authenticate: a browser would remember the secret, and offer it for
                    // any site's page.
                    channel.sendResponse(
                        new BytesRestResponse(RestStatus.UNAUTHORIZED, "application/json", REFUSAL));
                }
            }
        };
    }

    private boolean hasSecret(RestRequest request) throws NoSuchAlgorithmException {
        String header = request.header("Authorization");
        return header != null && MessageDigest.isEqual(
            digest, MessageDigest.getInstance("SHA-256").digest(header.getBytes(UTF_8)));
    }

    private static boolean isFromPage(RestRequest request) {
        String site = request.header("Sec-Fetch-Site");
        return request.header("Origin") != null || (site != null && !site.equals("none"));
    }

    /** A lone node calls itself directly, so it needs an address only as a name. */
    @Override
    public Map<String, Supplier<Transport>> getTransports(
        Settings settings, ThreadPool threads, PageCacheRecycler pages, CircuitBreakerService breakers,
        NamedWriteableRegistry writeables, NetworkService network, Tracer tracer
    ) {
        TransportAddress nowhere = new TransportAddress(InetAddress.getLoopbackAddress(), 0);
        return Map.of("closed", () -> new TcpTransport(
            settings, Version.CURRENT, threads, pages, breakers, writeables, network, tracer
        ) {
            @Override
            public BoundTransportAddress boundAddress() {
                return new BoundTransportAddress(new TransportAddress[] {nowhere}, nowhere);
            }

            @Override
            protected TcpServerChannel bind(String profile, InetSocketAddress address) {
                throw new UnsupportedOperationException("The transport is closed.");
            }

            @Override
            protected TcpChannel initiateChannel(DiscoveryNode node) {
                throw new UnsupportedOperationException("The transport is closed.");
            }

            @Override
            protected void stopInternal() {}
        });
    }
}
