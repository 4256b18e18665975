"""The shortest script from files to subtypes with a peer: pandas, and iMML's NEMO choosing k from 2 to 10.

python benchmarks/speed_yardstick.py OMICS.tsv ...
"""

import sys

import pandas as pd
from imml.cluster import NEMO

tables = [pd.read_csv(file, sep="\t", index_col=0) for file in sys.argv[1:]]
print(NEMO(n_clusters=list(range(2, 11)), random_state=0).fit_predict(tables))
