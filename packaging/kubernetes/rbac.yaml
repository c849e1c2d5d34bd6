# A namespace for Reprise's Jobs, and the least rights that the engine needs in it.
# The binding is to a service account. To use your own login instead, bind the role to that.
apiVersion: v1
kind: Namespace
metadata:
  name: reprise
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reprise-engine
  namespace: reprise
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reprise-engine
  namespace: reprise
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete, get, list]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  # Files, git objects and output travel through this. A WebSocket needs both verbs.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  # Only events say why a Job has no Pod.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reprise-engine
  namespace: reprise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: reprise-engine
subjects:
  - kind: ServiceAccount
    name: reprise-engine
    namespace: reprise
