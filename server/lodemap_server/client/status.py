"""The client's half of `status`: `doctor` also probes what only the caller's process can see."""

from lodemap_server.api.probe_result import gathered
from lodemap_server.api.status import STATUS, Status, StatusRequest
from lodemap_server.client.connection import ClientContext


def run_in_client(context: ClientContext, request: StatusRequest) -> Status:
    answer = context.ask(STATUS, request)
    if request.view == "doctor":
        from lodemap_server.client.doctor import registry, runners

        answer.probes += gathered(registry.IN_CLIENT, context.connection.root)
        answer.probes += gathered([runners.probes], context)
        answer.not_probed = ""
    return answer
