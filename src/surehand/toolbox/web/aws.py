"""An AWS Lambda function as a tool. botocore finds the credentials and signs; it does not send, as it would retry."""

import json
import re
from collections.abc import Callable
from typing import Any

from ...core.tools import tool
from ...support.deadline import within
from ...support.errors import ToolError, UsageError
from ...support.extras import require
from ...support.redaction import redact
from .fetch import TIMEOUT, UNSURE
from .options import also
from .service import Service, required, setting
from .text import clip

LAMBDA = Service(
    "AWS Lambda",
    "",
    url_variables="AWS_ENDPOINT_URL_LAMBDA|AWS_ENDPOINT_URL",
    advice={
        403: "AWS Lambda refused access. Tell the user to check the AWS credentials and their permissions.",
        404: "AWS Lambda has no such function. Tell the user to check its name and region.",
    },
)


def _account(region: str | None) -> tuple[Any, str]:
    errors, session = require("botocore.exceptions", "aws"), require("botocore.session", "aws").Session()

    def find() -> tuple[Any, str | None]:
        found = session.get_credentials()
        return found and found.get_frozen_credentials(), session.get_config_variable("region")

    try:
        credentials, usual = within(TIMEOUT, find)
    except (errors.BotoCoreError, errors.ClientError, TimeoutError) as error:
        raise ToolError(f"The AWS credentials cannot be loaded ({type(error).__name__}). Tell the user.") from None
    if not credentials:
        raise ToolError("AWS Lambda is not set up. Tell the user to set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    return credentials, required(setting(region, "AWS_REGION") or usual, "AWS_REGION", LAMBDA.name)


@also(awslambda_tool_name="label", awslambda_tool_description="description")
def make_aws_lambda(
    function_name: str | None = None,
    description: str = "Run the user's AWS Lambda function on some input.",
    label: str = "",
    region: str | None = None,
    base_url: str | None = None,
    timeout: float | None = 90,
) -> Callable[..., Any]:
    @tool(
        effects="write", approval=True, timeout=timeout, description=f"{label}: {description}" if label else description
    )
    def aws_lambda(input: str) -> Any:
        function = required(function_name, "SUREHAND_LAMBDA_FUNCTION", LAMBDA.name)
        if not re.fullmatch(r"[\w:$.-]+", function):
            raise UsageError(f"function_name must be a Lambda function's name or ARN, not {function!r}.")
        credentials, place = _account(region)
        usual = f"https://lambda.{place}.amazonaws.com{'.cn' if place.startswith('cn-') else ''}"
        with LAMBDA.session(setting(base_url, LAMBDA.url_variables) or usual, timeout, write=True) as api:
            api.secrets += filter(None, credentials)
            request = api.request("POST", f"/2015-03-31/functions/{function}/invocations", json={"body": input})
            signed = require("botocore.awsrequest", "aws").AWSRequest("POST", str(request.url), data=request.read())
            require("botocore.auth", "aws").SigV4Auth(credentials, "lambda", place).add_auth(signed)
            request.headers.update(dict(signed.headers))
            response = api.send(request)
            reply = json.loads(api.text(response) or "null")
            if "X-Amz-Function-Error" in response.headers:
                raise ToolError(
                    f"The function failed ({clip(redact(str(reply['errorMessage']), api.secrets))}). {UNSURE}"
                )
            if not isinstance(reply, dict) or "body" not in reply:
                return reply
            if str(status := reply.get("statusCode")).startswith(("4", "5")):
                raise ToolError(f"The function answered {status} ({clip(str(reply['body']))}). Tell the user.")
            return reply["body"]

    return aws_lambda
