"""Exits with 0 if securesystemslib accepts an envelope. Usage: accept.py ENVELOPE PEM"""

import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey  # type: ignore[attr-defined]

envelope = Envelope.from_dict(json.loads(Path(sys.argv[1]).read_bytes()))
key = SSlibKey.from_crypto(load_pem_public_key(Path(sys.argv[2]).read_bytes()))
envelope.verify([key], 1)
