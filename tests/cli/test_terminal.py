import os
import subprocess
import sys


def test_a_letter_that_the_terminal_lacks_is_spelled_out(tmp_path):
    words = "simulate", "--omics", "mrna=5", "-o", tmp_path / "é患者"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-m", "omitype", *words], env=environment, capture_output=True, check=True)
    assert r"é\u60a3\u8005" in done.stdout.decode("cp1252")
