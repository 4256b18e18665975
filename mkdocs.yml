site_name: omitype
site_description: Cancer subtypes from multi-omics tables
use_directory_urls: false  # so that the built site can be read from a disk
theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another site

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - toc:
      permalink: true

nav:
  - index.md
  - tutorial.md
  - How to:
      - your-files.md
      - choosing-data.md
      - choosing-k.md
      - batch-effects.md
      - sample-mix-ups.md
      - report.md
      - revising.md
      - training.md
      - notebooks.md
      - new-patients.md
      - compare.md
      - simulate.md
      - clusters-and-gpus.md
      - adding-a-method.md
      - adding-a-section.md
  - Methods:
      - preprocessing.md
      - methods/consensus.md
      - methods/mocss.md
      - methods/dilcr.md
      - methods/gcca.md
      - methods/kmeans.md
      - methods/spectral.md
      - methods/snf.md
      - methods/nemo.md
      - methods/mcca.md
      - methods/multinmf.md
      - methods/lracluster.md
      - methods/pinsplus.md
      - methods/icluster.md
      - methods/rmkl.md
      - methods/subtypegan.md
      - methods/subtypedcc.md
      - methods/dcap.md
      - methods/dmcl.md
      - methods/defusion.md
      - methods/mdicc.md
      - methods/dlsf.md
      - methods/dsir.md
      - methods/mrgcn.md
      - statistics.md
  - Biology:
      - biology/genome.md
      - biology/pathways.md
      - biology/networks.md
      - biology/microenvironment.md
      - biology/known-subtypes.md
      - biology/drugs.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/python.md
      - reference/inputs.md
      - reference/clinical.md
      - reference/outputs.md
      - reference/tables.md
      - reference/model-format.md
  - About:
      - benchmarks.md
      - papers.md
      - architecture.md
      - citing.md
