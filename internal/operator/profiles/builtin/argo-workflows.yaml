watch: {booleanFlag: --namespaced}
removeFlags: [--managed-namespace]
reviewed: true
customResources: [cronworkflows.argoproj.io, workflows.argoproj.io, workflowtemplates.argoproj.io]
