//! The rights that Reprise needs in its namespace. `packaging/kubernetes/rbac.yaml` grants just these.

use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
};
use kube::Api;
use kube::api::PostParams;

use crate::client::{Cluster, Trouble};

/// Each row is an API group, a resource and its verbs.
const RIGHTS: [(&str, &str, &[&str]); 4] = [
    ("batch", "jobs", &["create", "delete", "get", "list"]),
    ("", "pods", &["list"]),
    ("", "pods/exec", &["create", "get"]),
    ("", "events", &["list"]),
];

impl Cluster {
    /// Lists the rights that the user lacks, such as "create jobs".
    pub fn missing_rights(&self) -> Result<Vec<String>, Trouble> {
        let (reviews, mut missing) = (Api::all(self.client.clone()), Vec::new());
        for (group, name, verbs) in RIGHTS {
            let mut parts = name.split('/').map(str::to_owned);
            let (resource, subresource) = (parts.next(), parts.next());
            for verb in verbs {
                let attributes = ResourceAttributes {
                    group: Some(group.to_owned()),
                    resource: resource.clone(),
                    subresource: subresource.clone(),
                    namespace: Some(self.namespace.clone()),
                    verb: Some((*verb).to_owned()),
                    ..ResourceAttributes::default()
                };
                let spec = SelfSubjectAccessReviewSpec {
                    resource_attributes: Some(attributes),
                    ..Default::default()
                };
                let review = SelfSubjectAccessReview { spec, ..Default::default() };
                if !self
                    .call(reviews.create(&PostParams::default(), &review))?
                    .status
                    .is_some_and(|it| it.allowed)
                {
                    missing.push(format!("{verb} {name}"));
                }
            }
        }
        Ok(missing)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn the_shipped_role_grants_these_rights_and_no_others() {
        let shipped = include_str!("../../../../packaging/kubernetes/rbac.yaml");
        let documents: Vec<Value> = serde_saphyr::from_multiple(shipped).unwrap();
        let role = documents.iter().find(|it| it["kind"] == "Role").unwrap();
        let rules = super::RIGHTS.map(|(group, name, verbs)| json!({"apiGroups": [group], "resources": [name], "verbs": verbs}));
        assert_eq!(role["rules"], json!(rules));
    }
}
