package sqlrelay.daemons.frontend.http;

import java.util.Map;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.plan.Input;

/**
 * What is asked of a data endpoint, by a request or by one operation of a batch.
 *
 * @param method GET, POST or DELETE
 */
record Call(Endpoint endpoint, String method, Url url, Map<String, Input> fields, Conditions conditions) {
    boolean isRead() {
        return method.equals("GET");
    }
}
