import { useMutation } from "@tanstack/react-query";

export const useCopy = () =>
  useMutation({ mutationFn: async (text: string) => navigator.clipboard.writeText(text) });
