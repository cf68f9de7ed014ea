externalOnly: true
customResources:
  - inferencegraphs.serving.kserve.io
  - inferenceservices.serving.kserve.io
  - servingruntimes.serving.kserve.io
  - trainedmodels.serving.kserve.io
